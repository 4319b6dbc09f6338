/* A binary tree of any shape, grown at its leaves and taken apart through its parent pointers. */
#include <stdlib.h>
extern int __VERIFIER_nondet_int(void);

struct node { struct node *left, *right, *up; };

int main(void) {
  struct node *root = 0, *at = 0, *leaf = 0;
  while (__VERIFIER_nondet_int()) {
    at = root;
    while (at && at->left && at->right) at = __VERIFIER_nondet_int() ? at->left : at->right;
    leaf = malloc(sizeof *leaf);
    if (!leaf) break;
    leaf->left = 0;
    leaf->right = 0;
    leaf->up = at;
    if (!at) root = leaf;
    else if (!at->left) at->left = leaf;
    else at->right = leaf;
    leaf = 0;
  }
  at = root;
  while (at) {
    while (at->left || at->right) at = at->left ? at->left : at->right;
    leaf = at;
    at = leaf->up;
    if (at && at->left == leaf) at->left = 0;
    if (at && at->right == leaf) at->right = 0;
    free(leaf);
    leaf = 0;
  }
  return 0;
}
// cverify --check memory => holds
