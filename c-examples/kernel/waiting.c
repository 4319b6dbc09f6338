/* A kernel thread serves one request, and init waits for its answer. */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/wait.h>

static DECLARE_WAIT_QUEUE_HEAD(requests);
static DECLARE_COMPLETION(answered);
static struct task_struct *server;
static atomic_t asked;
static int answer;

static int serve(void *unused)
{
	while (!kthread_should_stop()) {
		wait_event_interruptible(requests, atomic_read(&asked) || kthread_should_stop());
		if (atomic_xchg(&asked, 0)) {
			answer = 42;
			complete(&answered);
		}
	}
	return 0;
}

static int __init waiting_init(void)
{
	server = kthread_run(serve, NULL, "server");
	if (IS_ERR(server))
		return PTR_ERR(server);
	if (FAULT == 1)
		wake_up(&requests);
	atomic_set(&asked, 1);
	if (FAULT != 1)
		wake_up(&requests);
	if (FAULT != 2)
		wait_for_completion(&answered);
	BUG_ON(answer != 42);
	return 0;
}

static void __exit waiting_exit(void)
{
	if (FAULT != 3)
		kthread_stop(server);
}

module_init(waiting_init);
module_exit(waiting_exit);

// cverify --env linux -DFAULT=0 --memory-model sc => holds
// cverify --env linux -DFAULT=1 --check deadlock => violated
// cverify --env linux -DFAULT=2 --check assert => violated last_line=37
// cverify --env linux -DFAULT=2 --check race => violated reason=answer
// cverify --env linux -DFAULT=3 --check memory => violated reason=unloaded
// Its flags are plain variables, so it is proved under sequential consistency.
