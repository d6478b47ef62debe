package dev.lockstep.spi;

/** A store in which each query costs money. */
public interface SupportsBilling extends Store {
  void spendFrom(BillingBudget budget);
}
