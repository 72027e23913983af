// What an operator's place in the plan says about which of its rows Spark would have computed.
#ifndef SNE_OPERATOR_DEMAND_H
#define SNE_OPERATOR_DEMAND_H

#include "operator/operator.h"

typedef struct sne_demand {
  bool may_stop;  // the rows stream to a limit, or to the host, which can stop reading
  uint32_t rows;  // how many are sure to be of use, from 1 to a batch
  // The reader may stop, and the rows may come in another order than Spark's. So any that fail may
  // be among those that Spark never reaches.
  bool takes_any_rows;
} sne_demand;

sne_demand sne_demand_on(const sne_operator *self);

#endif
