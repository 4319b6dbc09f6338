/* Builds a list of SIZE nodes, as far as memory lasts, reverses it and frees it. */
#include <stdlib.h>
struct node { struct node *next; };
int main(void) {
  struct node *list = 0, *reversed = 0, *node;
  for (int i = 0; i < SIZE && (node = malloc(sizeof *node)); i++) {
    node->next = list;
    list = node;
  }
  while ((node = list)) {
    list = node->next;
    node->next = reversed;
    reversed = node;
  }
  while ((node = reversed)) {
    reversed = node->next;
    free(node);
  }
}
