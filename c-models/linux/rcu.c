/* Read-side sections and grace periods (include/linux/rcupdate.h, kernel/rcu/tree.c). A reader counts in the current of two
   phases. A grace period starts the other phase, and waits for the readers of the old one. */
void kvfree(const void *);

static unsigned char even_readers, odd_readers, callbacks;
static _Bool is_odd, is_in_grace_period;
static __thread unsigned char nesting;
static __thread _Bool counts_as_odd;

void rcu_read_lock(void) {
  __cverify_preemption_off++;
  if (nesting++) return;
  __VERIFIER_atomic_begin();
  counts_as_odd = is_odd;
  odd_readers += counts_as_odd;
  even_readers += !counts_as_odd;
  __VERIFIER_atomic_end();
}

void rcu_read_unlock(void) {
  __cverify_fail_if(nesting == 0, "locking", "rcu_read_unlock is called outside a read-side section");
  __cverify_preemption_off--;
  if (--nesting) return;
  __VERIFIER_atomic_begin();
  odd_readers -= counts_as_odd;
  even_readers -= !counts_as_odd;
  __VERIFIER_atomic_end();
}

void rcu_read_lock_bh(void) { local_bh_disable(), rcu_read_lock(); }
void rcu_read_unlock_bh(void) { rcu_read_unlock(), local_bh_enable(); }
void rcu_read_lock_sched(void) { rcu_read_lock(); }
void rcu_read_unlock_sched(void) { rcu_read_unlock(); }

void synchronize_rcu(void) {
  might_sleep();
  __cverify_atomic_when(!is_in_grace_period);
  is_in_grace_period = 1;
  is_odd = !is_odd;
  __VERIFIER_atomic_end();
  __cverify_atomic_when((is_odd ? even_readers : odd_readers) == 0);
  is_in_grace_period = 0;
  __VERIFIER_atomic_end();
}

void synchronize_rcu_expedited(void) { synchronize_rcu(); }
void synchronize_net(void) { synchronize_rcu(); }

static void run_callback(void *head, void *callback) {
  synchronize_rcu();
  __VERIFIER_atomic_begin();
  __cverify_check_loaded();
  __cverify_enter_interrupt(SOFT_INTERRUPT);
  __VERIFIER_atomic_end();
  ((void (*)(void *))callback)(head);
  __VERIFIER_atomic_begin();
  __cverify_leave_interrupt();
  callbacks--;
  __VERIFIER_atomic_end();
}

void call_rcu(void *head, void (*callback)(void *)) {
  __atomic_fetch_add(&callbacks, 1, 5);
  __cverify_spawn(run_callback, head, callback);
}

void rcu_barrier(void) {
  might_sleep();
  __cverify_atomic_when(callbacks == 0);
  __VERIFIER_atomic_end();
}

static void free_later(void *block, void *unused) {
  synchronize_rcu();
  kvfree(block);
}

/* Before 6.3, the second argument is the offset of the head in the block, unless there is no head. */
void kvfree_call_rcu(char *head, void *block) {
  __cverify_spawn(free_later, head && (unsigned long)block < PAGE_BYTES ? head - (unsigned long)block : block, 0);
}
