"""The contract of a battle model, and the scaffolding that battle games share."""
