"""User-defined models: `@simcc.model` functions and the files that declare them."""
