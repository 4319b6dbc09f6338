/* ioremap may fail, struct_size saturates, and a timed wait may be left to run out. */
#include <linux/completion.h>
#include <linux/io.h>
struct packet { long length; int words[]; };
static DECLARE_COMPLETION(done);

void probe(size_t count) {
  void __iomem *base = ioremap(0x1000, 16);
  if (CHECKED && !base) return;
  writel(readl(base + 4), base + 8);
  struct packet *packet;
  BUG_ON(struct_size(packet, words, count) < sizeof *packet || struct_size(packet, words, 2) != 16);
  complete(&done);
  wait_for_completion_timeout(&done, 10);
}
// cverify --env linux --entry probe --check assert,memory -DCHECKED=1 => holds
// cverify --env linux --entry probe --check memory -DCHECKED=0 => violated last_line=10 reason=register
