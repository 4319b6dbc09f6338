/* IPv4 addresses as text are exact, and inet_ntoa has one result. */
#include <arpa/inet.h>
#include <assert.h>
#include <string.h>

int main(void) {
  struct in_addr address, other = {0};
  char text[10];
  assert(inet_pton(AF_INET, "10.0.2.255", &address) == 1 && ntohl(address.s_addr) == 0x0a0002ff);
  assert(inet_pton(AF_INET, "1.02.3.4", &other) == 0 && inet_pton(AF_INET, "1.2.3", &other) == 0);
  assert(inet_addr("0x7f.1") == htonl(0x7f000001) && !inet_ntop(AF_INET, &address, text, sizeof text));
  const char *first = inet_ntoa(address);
#ifdef BUG
  inet_ntoa(other);
#endif
  assert(strcmp(first, "10.0.2.255") == 0);
}
// cverify --check assert,memory => holds
// cverify --check assert -DBUG => violated last_line=16
