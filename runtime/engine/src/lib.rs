//! Runs Terraform or OpenTofu in a folder and returns what it prints.
