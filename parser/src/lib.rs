//! Text to syntax trees: TLA+ modules and TLC `.cfg` files.
