//! Maintenance tasks for this repository.
