#pragma once
#include <bits/types.h>
#include <bits/wait_status.h>
#include <signal.h>
pid_t wait(int *), waitpid(pid_t, int *, int);
#define WCOREDUMP(status) ((status) & WCOREFLAG)
#define W_EXITCODE(code, signal) ((code) << 8 | (signal))
#define W_STOPCODE(signal) ((signal) << 8 | 0x7f)

#define WCOREFLAG 128
#define WAIT_ANY (-1)
#define WAIT_MYPGRP 0
