/* Unregistering a DMA engine does not take a channel from its client, which may then use freed memory (drivers/dma/dmaengine.c). */
#include <linux/dmaengine.h>
#include <linux/module.h>
#include <linux/platform_device.h>

struct engine {
	struct dma_device dma;
	struct dma_chan channel;
	bool is_removed;
};

static void engine_issue(struct dma_chan *channel)
{
	BUG_ON(READ_ONCE(container_of(channel, struct engine, channel)->is_removed));
}

static struct engine engine = { .dma.device_issue_pending = engine_issue };

static int engine_probe(struct platform_device *device)
{
	engine.dma.dev = &device->dev;
	engine.channel.device = &engine.dma;
	INIT_LIST_HEAD(&engine.dma.channels);
	list_add_tail(&engine.channel.device_node, &engine.dma.channels);
	return dma_async_device_register(&engine.dma);
}

static void engine_remove(struct platform_device *device)
{
	dma_async_device_unregister(&engine.dma);
	WRITE_ONCE(engine.is_removed, true);
}

static struct platform_driver engine_driver = { .driver.name = "engine", .probe = engine_probe, .remove = engine_remove };
module_platform_driver(engine_driver);
MODULE_LICENSE("Dual MIT/GPL");

// with headers: cverify --check assert -DCVERIFY_PROBES=1 => unknown reason=client
