//! Mode and code iterators and their attributes, which stand for one copy of a definition for each value.
