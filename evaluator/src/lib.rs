//! Syntax trees to a runnable model: names, levels, values, expressions and steps.
