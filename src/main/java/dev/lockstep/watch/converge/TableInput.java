package dev.lockstep.watch.converge;

import java.io.Serializable;

/** An input on its way to one table's converger. */
public record TableInput(String table, ConvergerInput input) implements Serializable {}
