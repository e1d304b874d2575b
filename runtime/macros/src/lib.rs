//! The template macro of terrabind.
