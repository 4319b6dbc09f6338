/* The runtime of a replayed program. It hands out the saved inputs and lets one thread run at a time.

   The program is compiled with -fsanitize=thread, which calls a hook before each memory access, and it keeps
   `__cverify_place` at the line that it is on. A thread runs until it meets its next step of the schedule, and there
   waits for that step's turn. An access that is no step is one that the model found private. */
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* These are in the order of `Operation` and `Ending` in saved.rs. */
enum operation { READ, WRITE, ATOMIC, EXIT };
enum ending { FAILURE, ARRIVAL, COMPLETION, DEADLOCK };
enum { MAX_THREADS = 4096, MAX_DEPTH = 1 << 12, STACK_BYTES = 64 << 20 };

typedef unsigned __int128 wide;
struct place { int file, line; };
struct statement { int thread, file, first_line, last_line; };
struct step { struct statement at; int operation, continues; };
struct input { struct statement at; char *source; wide value; bool used; };

static struct step *steps;
static struct input *inputs;
static int step_count, input_count, ending, debugging, malloc_may_fail;
static struct statement goal;
/* The step whose turn it is. */
static int cursor;
static bool following;

static struct thread {
  sem_t turn;
  /* No step or unused input before these is its own. */
  int step, input;
  /* It has ended, or waits for ever. */
  bool halted;
  void (*start)(void *, void *);
  void *first, *second;
  struct place created_at;
} threads[MAX_THREADS];
static int thread_count = 1;

__thread struct place __cverify_place;
static __thread int self, atomic_depth;
/* A section is one step, whatever it goes on to touch. */
static __thread bool section_has_turn;

static void conclude(const char *outcome) {
  FILE *file = following ? fopen(getenv("CVERIFY_OUTCOME"), "w") : NULL;
  following = false;
  fflush(stdout);
  if (!file) return;
  fprintf(file, "%s %d %d %d %d", outcome, self, __cverify_place.file, __cverify_place.line, cursor);
  fclose(file);
}

static _Noreturn void stop(const char *outcome) {
  conclude(outcome);
  exit(0);
}

static void read_plan(void) {
  FILE *plan = getenv("CVERIFY_PLAN") && getenv("CVERIFY_OUTCOME") ? fopen(getenv("CVERIFY_PLAN"), "r") : NULL;
  if (!plan) {
    fputs("run this program with `cverify replay`\n", stderr);
    _exit(2);
  }
  int seconds;
#define STATEMENT(at) &(at).thread, &(at).file, &(at).first_line, &(at).last_line
  fscanf(plan, "%d %d %d %d %d", &seconds, &malloc_may_fail, &ending, &step_count, &input_count);
  fscanf(plan, "%d %d %d %d", STATEMENT(goal));
  steps = calloc(step_count + 1, sizeof *steps);
  inputs = calloc(input_count + 1, sizeof *inputs);
  for (struct step *step = steps; step < steps + step_count; step++)
    fscanf(plan, "%d %d %d %d %d %d", STATEMENT(step->at), &step->operation, &step->continues);
  for (struct input *input = inputs; input < inputs + input_count; input++) {
    unsigned long high, low;
    fscanf(plan, "%d %d %d %d %lu %lu %m[^\n]", STATEMENT(input->at), &high, &low, &input->source);
    input->value = (wide)high << 64 | low;
  }
  fclose(plan);
  debugging = seconds == 0;
  alarm(seconds);
}

__attribute__((constructor(101))) static void begin(void) {
  read_plan();
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  sem_init(&threads[0].turn, 0, 0);
  following = true;
}

/* Scheduling. */

static bool is_here(struct statement at) {
  struct place here = __cverify_place;
  return here.line == 0 || (here.file == at.file && at.first_line <= here.line && here.line <= at.last_line);
}

static struct step *next_step(void) {
  int *next = &threads[self].step;
  while (*next < step_count && (*next < cursor || steps[*next].at.thread != self)) ++*next;
  return *next < step_count ? &steps[*next] : NULL;
}

static struct input *next_input(void) {
  int *next = &threads[self].input;
  while (*next < input_count && (inputs[*next].used || inputs[*next].at.thread != self)) ++*next;
  return &inputs[*next];
}

static void wait_for_turn(void) {
  while (sem_wait(&threads[self].turn) != 0) {}
}

/* After the schedule, only the goal's thread goes on. For a deadlock, each goes on until it waits. */
static int whose_turn(void) {
  if (cursor < step_count) return steps[cursor].at.thread;
  if (ending != DEADLOCK) return goal.thread;
  for (int thread = 0; thread < thread_count; thread++)
    if (!threads[thread].halted) return thread;
  if (debugging) conclude("deadlocked"), raise(SIGTRAP);
  stop("deadlocked");
}

/* Lets the thread whose turn it is run, until some thread hands back. */
static void hand_over(void) {
  int next = whose_turn();
  if (next >= thread_count || threads[next].halted) stop(cursor < step_count ? "diverged" : "ended");
  sem_post(&threads[next].turn);
  wait_for_turn();
}

static void take(struct step *step) {
  while (&steps[cursor] != step) hand_over();
  cursor++;
}

/* The saved run takes a thread no further than its last step. */
static void give_way(void) {
  while (following && !next_step() && whose_turn() != self) hand_over();
}

/* The compiler may make fewer accesses for a statement than the model does. */
static struct step *next_step_from_here(void) {
  struct step *step;
  while ((step = next_step()) && step->continues && !is_here(step->at)) take(step);
  return step;
}

static void arrive_if_due(void) {
  if (ending != ARRIVAL || self != goal.thread || !is_here(goal) || __cverify_place.line == 0) return;
  if (next_input() < inputs + input_count || next_step_from_here()) return;
  give_way();
  if (!debugging) stop("arrived");
  conclude("arrived");
  raise(SIGTRAP);
}

/* Comes before anything that another thread might observe. */
static void before(enum operation operation) {
  if (!following || section_has_turn) return;
  struct step *step = next_step_from_here();
  if (atomic_depth > 0 && operation != EXIT) operation = ATOMIC;
  if (step && step->operation == (int)operation && (operation == EXIT || is_here(step->at))) {
    take(step);
    section_has_turn = atomic_depth > 0;
  } else if (!step) {
    give_way();
    arrive_if_due();
  }
}

/* Comes before the thread stops for good. */
static void before_stopping(void) {
  for (struct step *step; following && (step = next_step()) && step->continues;) take(step);
  give_way();
}

/* Calls of these are put between the compiler's instructions. */
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers, force_align_arg_pointer, target("general-regs-only")))

KEEPS_REGISTERS void __cverify_line(void) {
  if (following && __cverify_place.line == goal.first_line) arrive_if_due();
}

void __cverify_atomic_begin(void) { atomic_depth++; }

void __cverify_atomic_end(void) {
  if (atomic_depth > 0 && --atomic_depth == 0) section_has_turn = false;
}

/* A model that has called back into the user's code goes on at the line of its own call. */
static __thread struct place callers[MAX_DEPTH];
static __thread unsigned depth;

KEEPS_REGISTERS void __cverify_enter_plain(void) { callers[depth++ % MAX_DEPTH] = __cverify_place; }
KEEPS_REGISTERS void __cverify_leave_plain(void) { __cverify_place = callers[--depth % MAX_DEPTH]; }
KEEPS_REGISTERS void __cverify_enter_atomic(void) { __cverify_enter_plain(), __cverify_atomic_begin(); }
KEEPS_REGISTERS void __cverify_leave_atomic(void) { __cverify_atomic_end(), __cverify_leave_plain(); }

static _Noreturn void halt(void) {
  threads[self].halted = true;
  for (;;) hand_over();
}

void __cverify_blocked(bool may_wake_spuriously) {
  if (may_wake_spuriously && (section_has_turn || next_step())) return;
  before_stopping();
  if (ending != DEADLOCK || next_step() || section_has_turn) stop("blocked");
  halt();
}

/* The intrinsics. */

wide __cverify_input(const char *source) {
  for (struct input *input = next_input(); following && input < inputs + input_count; input++) {
    if (!input->used && input->at.thread == self && is_here(input->at) && strcmp(input->source, source) == 0) {
      input->used = true;
      arrive_if_due();
      return input->value;
    }
  }
  return 0;
}

void __VERIFIER_assume(int condition) {
  if (condition) return;
  before_stopping();
  stop("dropped");
}

void __cverify_exit(void) {
  before_stopping();
  stop("ended");
}

void __cverify_fail_if(bool condition, const char *check, const char *message) {
  if (!condition || (strcmp(check, "assert") != 0 && strcmp(check, "error-call") != 0)) return;
  before_stopping();
  conclude("failed");
  fprintf(stderr, "%s\n", message);
#ifdef COVERAGE
  void __gcov_dump(void);
  __gcov_dump();
#endif
  abort();
}

void __cverify_error_call(void) { __cverify_fail_if(true, "error-call", "the error function is called"); }

void __cverify_unsupported(const char *text) {
  (void)text;
  before_stopping();
  stop("unsupported");
}

void __cverify_exit_thread(void) {
  section_has_turn = false;
  before_stopping();
  before(EXIT);
  if (following && next_step()) stop("diverged");
  halt();
}

static void *run_thread(void *argument) {
  struct thread *thread = argument;
  self = thread - threads;
  __cverify_place = thread->created_at;
  wait_for_turn();
  thread->start(thread->first, thread->second);
  __cverify_exit_thread();
  return NULL;
}

unsigned __cverify_spawn(void (*start)(void *, void *), void *first, void *second) {
  before(ATOMIC);
  if (thread_count == MAX_THREADS) stop("unsupported");
  struct thread *thread = &threads[thread_count];
  *thread = (struct thread){.start = start, .first = first, .second = second, .created_at = __cverify_place};
  sem_init(&thread->turn, 0, 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_t created;
  if (pthread_create(&created, &attributes, run_thread, thread) != 0) stop("unsupported");
  return thread_count++;
}

unsigned __cverify_thread(void) { return self; }
int __cverify_malloc_may_fail(void) { return malloc_may_fail; }
void *__cverify_alloc(size_t size) { return calloc(size, 1); }
void *__cverify_alloc_filled(size_t size) { return calloc(size, 1); }
void *__cverify_alloc_kept(size_t size) { return calloc(size, 1); }
size_t __cverify_block_size(void *block) { return malloc_usable_size(block); }

/* The count must not depend on whether this output works. */
int __cverify_print(const char *format, va_list arguments) {
  char *text;
  int count = vasprintf(&text, format, arguments);
  if (count < 0) return 0;
  fwrite(text, 1, count, stdout);
  free(text);
  return count;
}

void __cverify_free(void *block) {
  before(WRITE);
  free(block);
}

void __cverify_copy(void *to, const void *from, size_t count) {
  before(READ);
  before(WRITE);
  memmove(to, from, count);
}

void __cverify_fill(void *to, int byte, size_t count) {
  before(WRITE);
  memset(to, byte, count);
}

void __cverify_havoc(void) { before(WRITE); }

/* The compiler's hooks. */

void __tsan_init(void) {}
void __tsan_atomic_thread_fence(void) {}
void __tsan_atomic_signal_fence(void) {}

#define ACCESSES(size) \
  void __tsan_read##size(void) { before(READ); } \
  void __tsan_write##size(void) { before(WRITE); }
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16) ACCESSES(_range)

#define UPDATE(bits, type, name, result) \
  type __tsan_atomic##bits##_##name(type *at, type value) { \
    before(ATOMIC); \
    type old = *at; \
    *at = (result); \
    return old; \
  }
#define COMPARE(bits, type, strength, fails) \
  int __tsan_atomic##bits##_compare_exchange_##strength(type *at, type *expected, type value) { \
    before(ATOMIC); \
    bool succeeds = !(fails) && *at == *expected; \
    if (succeeds) *at = value; \
    else *expected = *at; \
    return succeeds; \
  }
#define ATOMICS(bits, type) \
  type __tsan_atomic##bits##_load(type *at) { return before(ATOMIC), *at; } \
  UPDATE(bits, type, store, value) UPDATE(bits, type, exchange, value) \
  UPDATE(bits, type, fetch_add, old + value) UPDATE(bits, type, fetch_sub, old - value) \
  UPDATE(bits, type, fetch_and, old & value) UPDATE(bits, type, fetch_or, old | value) \
  UPDATE(bits, type, fetch_xor, old ^ value) UPDATE(bits, type, fetch_nand, ~(old & value)) \
  COMPARE(bits, type, strong, false) \
  COMPARE(bits, type, weak, __cverify_input("a spurious failure of compare_exchange_weak"))
ATOMICS(8, unsigned char) ATOMICS(16, unsigned short) ATOMICS(32, unsigned) ATOMICS(64, unsigned long) ATOMICS(128, wide)

int main(void) {
  void __cverify_start(void);
  __cverify_start();
}
