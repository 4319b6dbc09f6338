/* USB request blocks (drivers/usb/core/urb.c, hcd.c and driver.c). A submitted one completes at any time, with any status. */
struct urb;

struct __cverify_transfer {
  struct __cverify_transfer *older;
  struct __cverify_job *job;
  struct urb *urb;
  const void *anchor;
  unsigned char references, rejections;
  _Bool is_unlinked;
};
typedef struct __cverify_transfer transfer;

enum { ENOENT = 2, EINPROGRESS = 115, URB_FREE_BUFFER = 0x100, USB_DIR_IN = 0x80 };

static transfer *transfers;
static _Atomic _Bool is_unplugged;

static transfer *transfer_of(struct urb *urb) { return urb->cverify.transfer; }

struct urb *usb_get_urb(struct urb *urb) {
  if (urb) __atomic_fetch_add(&transfer_of(urb)->references, 1, 5);
  return urb;
}

void usb_free_urb(struct urb *urb) {
  if (!urb || __atomic_sub_fetch(&transfer_of(urb)->references, 1, 5)) return;
  if (urb->transfer_flags & URB_FREE_BUFFER) kfree(urb->transfer_buffer);
  kfree(urb);
}

void usb_anchor_urb(struct urb *urb, const void *anchor) {
  usb_get_urb(urb);
  __atomic_store_n(&transfer_of(urb)->anchor, anchor, 5);
}

void usb_unanchor_urb(struct urb *urb) {
  if (urb && __atomic_exchange_n(&transfer_of(urb)->anchor, 0, 5)) usb_free_urb(urb);
}

static void serve_urb(void *job, void *argument) {
  struct urb *urb = argument;
  for (;;) {
    __cverify_start_job(job, SOFT_INTERRUPT);
    __cverify_event_sources--;
    urb->status = transfer_of(urb)->is_unlinked ? -ENOENT : cverify_maybe() ? cverify_errno() : 0;
    unsigned length = urb->transfer_buffer_length;
    urb->actual_length = length - cverify_below(length + 1ul);
    __VERIFIER_atomic_end();
    if (urb->transfer_buffer && urb->pipe & USB_DIR_IN) cverify_write(urb->transfer_buffer, length);
    else if (urb->transfer_buffer) cverify_read(urb->transfer_buffer, length);
    usb_unanchor_urb(urb);
    urb->complete(urb);
    usb_free_urb(urb);
    __cverify_finish_in_interrupt(job);
  }
}

void usb_init_urb(struct urb *urb) {
  transfer *new = urb->cverify.transfer = cverify_zeroed(sizeof *new);
  __VERIFIER_atomic_begin();
  new->urb = urb;
  new->references = 1;
  new->job = __cverify_new_job(serve_urb, urb);
  new->older = transfers;
  transfers = new;
  __VERIFIER_atomic_end();
}

struct urb *usb_alloc_urb(int packets, unsigned flags) {
  struct urb *urb = kmalloc(sizeof *urb + packets * sizeof urb->iso_frame_desc[0], flags | GFP_ZERO);
  if (urb) usb_init_urb(urb);
  return urb;
}

int usb_submit_urb(struct urb *urb, unsigned flags) {
  __cverify_might_sleep_if(flags & GFP_MAY_SLEEP);
  if (!urb || !urb->complete) return -EINVAL;
  if (cverify_maybe()) return cverify_errno();
  __VERIFIER_atomic_begin();
  transfer *transfer = urb->cverify.transfer;
  int error = is_unplugged ? -ENODEV : transfer->rejections ? -EPERM : __cverify_arm_job(transfer->job, 0, 0) ? 0 : -EBUSY;
  if (!error) {
    __cverify_event_sources++;
    transfer->references++;
    transfer->is_unlinked = 0;
    urb->status = -EINPROGRESS;
  }
  __VERIFIER_atomic_end();
  return error;
}

/* Waits for the completion, which cannot submit it again. */
static void stop(transfer *transfer, _Bool for_good) {
  might_sleep();
  __VERIFIER_atomic_begin();
  transfer->rejections++;
  transfer->is_unlinked = cverify_maybe();
  __VERIFIER_atomic_end();
  __cverify_flush_job(&transfer->job);
  if (!for_good) __atomic_fetch_sub(&transfer->rejections, 1, 5);
}

void usb_kill_urb(struct urb *urb) {
  if (urb) stop(urb->cverify.transfer, 0);
}

void usb_poison_urb(struct urb *urb) {
  if (urb) stop(urb->cverify.transfer, 1);
}

void usb_unpoison_urb(struct urb *urb) {
  if (urb) __atomic_fetch_sub(&transfer_of(urb)->rejections, 1, 5);
}

int usb_unlink_urb(struct urb *urb) { return urb && __cverify_job_pending(&transfer_of(urb)->job) ? -EINPROGRESS : -EINVAL; }

/* A completion has left its anchor, and is waited for all the same. Null stands for every anchor. */
void usb_kill_anchored_urbs(const void *anchor) {
  for (transfer *transfer = __atomic_load_n(&transfers, 5); transfer; transfer = transfer->older)
    if (!anchor || __atomic_load_n(&transfer->anchor, 5) == anchor || __cverify_job_running(&transfer->job)) stop(transfer, 0);
}

void usb_poison_anchored_urbs(const void *anchor) { usb_kill_anchored_urbs(anchor); }

/* The core ends all transfers before it calls disconnect. */
void __cverify_on_unbinding(void) {
  is_unplugged = 1;
  usb_kill_anchored_urbs(0);
}

void __cverify_on_attach(void) { is_unplugged = 0; }
