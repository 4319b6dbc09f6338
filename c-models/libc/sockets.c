/* A socket is a descriptor, whose peer may send anything and have any address. */
int __cverify_status(void), __cverify_descriptor(void), pipe(int *);
ssize_t __cverify_receive(void *, size_t), __cverify_send(const void *, size_t);

enum { MSG_TRUNC = 0x20, LONGEST_ADDRESS = 128 };

unsigned short htons(unsigned short value) { return __cverify_is_big_endian() ? value : __builtin_bswap16(value); }
unsigned short ntohs(unsigned short value) { return htons(value); }
unsigned htonl(unsigned value) { return __cverify_is_big_endian() ? value : __builtin_bswap32(value); }
unsigned ntohl(unsigned value) { return htonl(value); }

static int give(const void *value, unsigned length) {
  __cverify_output_bytes(value, length);
  return __cverify_status();
}

/* The system reads only the members that the address's family has, so the others need no value. */
static int give_address(const void *address, unsigned length) {
  __cverify_touch(address, length);
  return __cverify_status();
}

/* The address is cut to the room that there is, and its whole length is stored. */
static void store_address(void *to, unsigned *length) {
  if (!to) return;
  unsigned whole = __cverify_any_size(0, LONGEST_ADDRESS), room = *length;
  __cverify_havoc(to, whole < room ? whole : room);
  *length = whole;
}

int socket(int domain, int type, int protocol) { return __cverify_descriptor(); }
int socketpair(int domain, int type, int protocol, int *ends) { return pipe(ends); }
int bind(int socket, const void *address, unsigned length) { return give_address(address, length); }
int connect(int socket, const void *address, unsigned length) { return give_address(address, length); }
int listen(int socket, int backlog) { return __cverify_status(); }
int shutdown(int socket, int how) { return __cverify_status(); }
int setsockopt(int socket, int level, int name, const void *value, unsigned length) { return give(value, length); }

int getsockopt(int socket, int level, int name, void *value, unsigned *length) {
  if (__cverify_fails()) return -1;
  unsigned stored = __cverify_any_size(0, *length);
  __cverify_havoc(value, stored);
  *length = stored;
  return 0;
}

int accept(int socket, void *address, unsigned *length) {
  int accepted = __cverify_descriptor();
  if (accepted >= 0) store_address(address, length);
  return accepted;
}

int getsockname(int socket, void *address, unsigned *length) { return accept(socket, address, length) < 0 ? -1 : 0; }
int getpeername(int socket, void *address, unsigned *length) { return getsockname(socket, address, length); }

ssize_t send(int socket, const void *from, size_t count, int flags) { return __cverify_send(from, count); }

ssize_t sendto(int socket, const void *from, size_t count, int flags, const void *address, unsigned length) {
  if (address) __cverify_touch(address, length);
  return __cverify_send(from, count);
}

/* With MSG_TRUNC, Linux gives the length of the whole datagram. */
ssize_t recv(int socket, void *to, size_t count, int flags) {
  ssize_t received = __cverify_receive(to, count);
  __cverify_on_receive(socket);
  return (flags & MSG_TRUNC) && received >= 0 ? (ssize_t)__cverify_any_size(received, -1U / 2) : received;
}

ssize_t recvfrom(int socket, void *to, size_t count, int flags, void *address, unsigned *length) {
  ssize_t received = recv(socket, to, count, flags);
  if (received >= 0) store_address(address, length);
  return received;
}
