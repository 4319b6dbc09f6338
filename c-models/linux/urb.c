/* USB request blocks (drivers/usb/core/urb.c, hcd.c and driver.c). A submitted one completes at any time, with any status. */
struct urb;
struct usb_anchor;

struct __cverify_transfer {
  struct __cverify_transfer *older;
  struct __cverify_job *job;
  struct urb *urb;
  /* While its completion runs, it has left its anchor. */
  const void *anchor, *left_anchor;
  /* Null for a control transfer, whose endpoint belongs to no interface. */
  struct device *device;
  unsigned char references, rejections;
  _Bool is_unlinked;
};
typedef struct __cverify_transfer transfer;

enum { ENOENT = 2, EINPROGRESS = 115, URB_FREE_BUFFER = 0x100, USB_DIR_IN = 0x80, PIPE_CONTROL = 2 };

static transfer *transfers;

static transfer *transfer_of(struct urb *urb) { return urb->cverify.transfer; }

static _Bool is_on_other_interface(void) {
  if (!cverify_maybe()) return 0;
  __cverify_guess("whether an endpoint belongs to another interface", (_Bool)0);
  return 1;
}

struct urb *usb_get_urb(struct urb *urb) {
  if (urb) __atomic_fetch_add(&transfer_of(urb)->references, 1, 5);
  return urb;
}

void usb_free_urb(struct urb *urb) {
  if (!urb || __atomic_sub_fetch(&transfer_of(urb)->references, 1, 5)) return;
  if (urb->transfer_flags & URB_FREE_BUFFER) kfree(urb->transfer_buffer);
  kfree(urb);
}

void usb_anchor_urb(struct urb *urb, struct usb_anchor *anchor) {
  usb_get_urb(urb);
  __VERIFIER_atomic_begin();
  transfer_of(urb)->anchor = anchor;
  transfer_of(urb)->rejections += anchor->poisoned;
  __VERIFIER_atomic_end();
}

void usb_unanchor_urb(struct urb *urb) {
  if (urb && __atomic_exchange_n(&transfer_of(urb)->anchor, 0, 5)) usb_free_urb(urb);
}

static void serve_urb(void *job, void *argument) {
  struct urb *urb = argument;
  for (;;) {
    __cverify_start_job(job, SOFT_INTERRUPT);
    __cverify_event_sources--;
    transfer *transfer = transfer_of(urb);
    transfer->left_anchor = transfer->anchor;
    urb->status = transfer->is_unlinked ? -ENOENT : cverify_maybe() ? cverify_errno() : 0;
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
  struct device *device = urb->dev && urb->pipe >> 30 != PIPE_CONTROL ? &urb->dev->dev : 0;
  _Bool is_disabled = device && device->cverify.has_endpoints_disabled && !is_on_other_interface();
  int error = is_disabled ? -ENOENT : transfer->rejections ? -EPERM : __cverify_arm_job(transfer->job, 0, 0) ? 0 : -EBUSY;
  if (!error) {
    __cverify_event_sources++;
    transfer->device = device;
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

static transfer *newest(void) { return __atomic_load_n(&transfers, 5); }
static _Bool is_on(transfer *transfer, const void *anchor) { return __atomic_load_n(&transfer->anchor, 5) == anchor; }

/* A completion has left its anchor, and is waited for all the same. */
static void stop_anchored(const void *anchor, _Bool for_good) {
  might_sleep();
  for (transfer *transfer = newest(); transfer; transfer = transfer->older) {
    __VERIFIER_atomic_begin();
    _Bool is_anchored = transfer->anchor == anchor;
    _Bool has_left = transfer->left_anchor == anchor && __cverify_job_running(&transfer->job);
    __VERIFIER_atomic_end();
    if (is_anchored || has_left) stop(transfer, for_good && is_anchored);
  }
}

void usb_kill_anchored_urbs(const void *anchor) { stop_anchored(anchor, 0); }

void usb_poison_anchored_urbs(struct usb_anchor *anchor) {
  __VERIFIER_atomic_begin();
  anchor->poisoned = 1;
  __VERIFIER_atomic_end();
  stop_anchored(anchor, 1);
}

void usb_unpoison_anchored_urbs(struct usb_anchor *anchor) {
  __VERIFIER_atomic_begin();
  for (transfer *transfer = transfers; transfer; transfer = transfer->older) transfer->rejections -= transfer->anchor == anchor;
  anchor->poisoned = 0;
  __VERIFIER_atomic_end();
}

void usb_scuttle_anchored_urbs(const void *anchor) {
  for (transfer *transfer = newest(); transfer; transfer = transfer->older)
    if (is_on(transfer, anchor)) usb_unanchor_urb(transfer->urb);
}

/* It takes each off the anchor, and waits for none. */
void usb_unlink_anchored_urbs(const void *anchor) { usb_scuttle_anchored_urbs(anchor); }

/* Around disconnect, the core disables the endpoints of the interface, which ends their transfers. Nothing says which
   interface an endpoint belongs to. */
void __cverify_on_endpoints(struct device *device, _Bool are_enabled) {
  __atomic_store_n(&device->cverify.has_endpoints_disabled, !are_enabled, 5);
  if (are_enabled) return;
  for (transfer *transfer = newest(); transfer; transfer = transfer->older)
    if (__atomic_load_n(&transfer->device, 5) == device && !is_on_other_interface()) stop(transfer, 0);
}
