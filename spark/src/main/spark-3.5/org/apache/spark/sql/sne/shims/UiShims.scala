package org.apache.spark.sql.sne.shims

private[sne] object UiShims {
  type Request = javax.servlet.http.HttpServletRequest
}
