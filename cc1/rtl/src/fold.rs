//! Evaluates operations on constants.
