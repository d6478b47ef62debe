package dev.lockstep.watch.converge;

import java.io.Serializable;

/** An input on its way to one table's converger. */
public record Addressed(String table, Input input) implements Serializable {}
