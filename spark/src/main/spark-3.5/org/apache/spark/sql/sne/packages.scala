package org.apache.spark.sql.sne

import org.apache.spark.sql.sne.shims.Scala213Methods

// The members of its package object are in scope throughout a package, without an import.
package object cache extends Scala213Methods
package object exchange extends Scala213Methods
package object exec extends Scala213Methods
package object native extends Scala213Methods
package object rewrite extends Scala213Methods
package object rules extends Scala213Methods
package object scan extends Scala213Methods
package object stage extends Scala213Methods
package object translate extends Scala213Methods
package object ui extends Scala213Methods
