/* What a process can do with an open file (fs/open.c, read_write.c, ioctl.c, file_table.c and seq_file.c). */
struct file *cverify_new_file(void);
struct inode *cverify_new_inode(void);
struct kiocb *cverify_new_kiocb(void);
struct iov_iter *cverify_new_iov_iter(void);
struct vm_area_struct *cverify_new_vm_area_struct(void);
struct seq_file *cverify_new_seq_file(void);
struct seq_operations;
/* Generated: any flags of open that the driver can tell apart. */
unsigned __cverify_open_flags(void);

enum { O_ACCMODE = 3, FMODE_READ = 1, FMODE_WRITE = 2, FMODE_LSEEK = 4, FMODE_PREAD = 8, FMODE_PWRITE = 16 };
enum { FMODE_STREAM = 1 << 21, MAX_TRANSFER = 0x7ffff000, USER_ADDRESS = 0x10000, POLL_TABLE = 999 };

/* An access mode of 3 allows ioctl alone. */
struct file *__cverify_new_file(const struct file_operations *operations) {
  struct file *file = cverify_new_file();
  file->f_op = operations;
  file->f_inode = cverify_new_inode();
  unsigned flags = file->f_flags = __cverify_open_flags(), access = (flags + 1) & O_ACCMODE;
  file->f_mode = access | FMODE_LSEEK | FMODE_PREAD | FMODE_PWRITE;
  file->cverify.users = 1;
  return file;
}

/* Returns whether it succeeds. */
_Bool __cverify_open_file(const struct file_operations *operations, struct file *file) {
  _Bool is_open = !operations->open || operations->open(file->f_inode, file) == 0;
  __cverify_on_return();
  return is_open;
}

static void transfer_vector(struct file *file, ssize_t (*operation)(struct kiocb *, struct iov_iter *)) {
  struct kiocb *request = cverify_new_kiocb();
  request->ki_filp = file;
  operation(request, cverify_new_iov_iter());
}

/* The driver gets a copy of the position. pread and pwrite choose it, and a negative one is refused. */
static void transfer(struct file *file, unsigned mode, ssize_t (*operation)(struct file *, char *, size_t, long long *)) {
  unsigned count = __VERIFIER_nondet_uint();
  long long position = mode & FMODE_PREAD ? __VERIFIER_nondet_longlong() : __atomic_load_n(&file->f_pos, 5);
  cverify_assume(count <= MAX_TRANSFER);
  /* A position that is refused stands for another, so that a driver which ignores it does not depend on it. */
  position = (unsigned long long)position <= 0x7fffffffffffffffULL - count ? position : 0;
  ssize_t result = operation(file, (char *)USER_ADDRESS, count, mode & FMODE_STREAM ? 0 : &position);
  if (result >= 0 && !(mode & FMODE_STREAM)) __atomic_store_n(&file->f_pos, position, 5);
}

long compat_ptr_ioctl(struct file *file, unsigned command, unsigned long argument) {
  return file->f_op->unlocked_ioctl ? file->f_op->unlocked_ioctl(file, command, argument) : -EINVAL;
}

/* One that does more than pass the call on. */
static _Bool has_compat_ioctl(const struct file_operations *operations) {
  return operations->compat_ioctl && operations->compat_ioctl != compat_ptr_ioctl;
}

/* msync gives a range. */
static void synchronise(const struct file_operations *operations, struct file *file) {
  long start = cverify_between(0, -1UL / 2);
  operations->fsync(file, start, cverify_between(start, -1UL / 2), cverify_maybe());
}

/* `mode` is the file's, which only open changes. */
void __cverify_call_file(const struct file_operations *operations, struct file *file, unsigned mode) {
  if (operations->read && mode & FMODE_READ && cverify_maybe()) transfer(file, mode, operations->read);
  else if (operations->write && mode & FMODE_WRITE && cverify_maybe()) transfer(file, mode, (void *)operations->write);
  else if (operations->unlocked_ioctl && cverify_maybe()) operations->unlocked_ioctl(file, __VERIFIER_nondet_uint(), cverify_any());
  else if (has_compat_ioctl(operations) && cverify_maybe())
    operations->compat_ioctl(file, __VERIFIER_nondet_uint(), __VERIFIER_nondet_uint());
  else if (operations->poll && cverify_maybe()) operations->poll(file, cverify_maybe() ? __cverify_outside(POLL_TABLE) : 0);
  else if (operations->llseek && mode & FMODE_LSEEK && cverify_maybe())
    operations->llseek(file, __VERIFIER_nondet_longlong(), __VERIFIER_nondet_uchar() % 5);
  else if (operations->fsync && cverify_maybe()) synchronise(operations, file);
  else if (operations->fasync && cverify_maybe())
    cverify_maybe() ? operations->fasync(-1, file, 0) : operations->fasync(cverify_below(1024), file, cverify_maybe());
  else if (operations->mmap && cverify_maybe()) operations->mmap(file, cverify_new_vm_area_struct());
  else if (operations->read_iter && mode & FMODE_READ && cverify_maybe()) transfer_vector(file, operations->read_iter);
  else if (operations->write_iter && mode & FMODE_WRITE && cverify_maybe()) transfer_vector(file, operations->write_iter);
  __cverify_on_return();
}

/* Returns whether this was its last user. */
_Bool __cverify_close_file(const struct file_operations *operations, struct file *file) {
  if (operations->flush) operations->flush(file, 0);
  if (__atomic_sub_fetch(&file->cverify.users, 1, 5)) return 0;
  if (operations->release) operations->release(file->f_inode, file);
  __cverify_on_return();
  file->private_data = 0;
  return 1;
}

/* A file of debugfs, whose removal waits for its users. */
void __cverify_use_file_once(const struct file_operations *operations, void *data) {
  struct file *file = __cverify_new_file(operations);
  file->f_inode->i_private = data;
  if (!__cverify_open_file(operations, file)) return;
  do __cverify_call_file(operations, file, file->f_mode);
  while (cverify_maybe());
  __cverify_close_file(operations, file);
}

int nonseekable_open(struct inode *inode, struct file *file) { return file->f_mode &= ~(FMODE_LSEEK | FMODE_PREAD | FMODE_PWRITE), 0; }
int stream_open(struct inode *inode, struct file *file) { return file->f_mode |= FMODE_STREAM, nonseekable_open(inode, file); }
int simple_open(struct inode *inode, struct file *file) { return file->private_data = inode->i_private, 0; }

/* These run their callbacks as the file is opened, which stands for a read or write right after. */
int single_open(struct file *file, int (*show)(struct seq_file *, void *), void *data) {
  if (__cverify_is_short_of_memory()) return -ENOMEM;
  struct seq_file *sequence = file->private_data = cverify_new_seq_file();
  sequence->private = data;
  sequence->file = file;
  if (!show) return 0;
  struct seq_operations *operations = cverify_zeroed(sizeof *operations);
  operations->show = show;
  sequence->op = operations;
  if (!cverify_maybe()) show(sequence, (void *)1);
  return 0;
}

int seq_open(struct file *file, const struct seq_operations *operations) {
  int error = single_open(file, 0, 0);
  if (!error) ((struct seq_file *)file->private_data)->op = operations;
  return error;
}

static void walk(struct seq_file *sequence, const struct seq_operations *operations, long long *position) {
  void *item = operations->start(sequence, position);
  while (item && !__cverify_is_error(item) && operations->show(sequence, item) >= 0 && !cverify_maybe())
    item = operations->next(sequence, item, position);
  operations->stop(sequence, item);
}

/* A second walk starts where the first stopped, which may be past the end. */
ssize_t seq_read(struct file *file, char *to, size_t count) {
  struct seq_file *sequence = file->private_data;
  const struct seq_operations *operations = sequence->op;
  long long position = 0;
  if (operations && operations->start) {
    walk(sequence, operations, &position);
    if (cverify_maybe()) walk(sequence, operations, &position);
  } else if (operations) {
    operations->show(sequence, (void *)1);
  }
  return cverify_maybe() ? cverify_errno() : cverify_between(0, count);
}

int simple_attr_open(struct inode *inode, struct file *file, int (*get)(void *, unsigned long long *), int (*set)(void *, unsigned long long)) {
  unsigned long long value;
  if (set && cverify_maybe()) set(inode->i_private, __VERIFIER_nondet_longlong());
  else if (get) get(inode->i_private, &value);
  return 0;
}
