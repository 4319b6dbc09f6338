/* A header that has no model is named in the error. */
#include <linux/netdevice.h>

// cverify --env linux => error says=linux/netdevice.h
