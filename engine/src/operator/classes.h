// Which operator runs each kind of node.
#ifndef SNE_OPERATOR_CLASSES_H
#define SNE_OPERATOR_CLASSES_H

#include "operator/operator.h"

// NULL for a node of no known kind.
const sne_operator_class *sne_operator_class_of(const Sne__Plan__Node *node);

#endif
