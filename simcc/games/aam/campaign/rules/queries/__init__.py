"""Read-only functions: the only part of the campaign rules that players may import."""
