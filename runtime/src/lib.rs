//! Typed tokens, stacks and synthesis for Terraform and OpenTofu.
