/* An error pointer is no address, wherever it has been kept and whatever else the same member can hold. */
#include <linux/module.h>
#include <linux/slab.h>

struct supply { int level; };
struct board { struct supply *supply; };
extern unsigned long acme_window;

static struct board *new_board(void)
{
	struct board *board = kzalloc(sizeof(*board), GFP_KERNEL);

	if (!board)
		return ERR_PTR(-ENOMEM);
	if (CASE == 2)
		board->supply = (void *)acme_window;
	board->supply = ERR_PTR(-EIO);
	return board;
}

static int __init board_init(void)
{
	struct board *board = new_board();
	int level = 0;

	if (IS_ERR(board))
		return PTR_ERR(board);
	if (CASE == 3)
		level = READ_ONCE(board->supply->level);
	else if (CASE < 3 || !IS_ERR(board->supply))
		level = board->supply->level;
	kfree(board);
	return level > 0;
}
module_init(board_init);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify -DCASE=1 --check memory => violated last_line=31
// with headers: cverify -DCASE=2 --check memory => violated last_line=31
// with headers: cverify -DCASE=3 --check memory => violated last_line=29
// with headers: cverify -DCASE=4 --check memory => holds
