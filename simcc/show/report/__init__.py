"""The balance report: `discovery` finds sections, `parts` defines their contents, and `page` renders them."""
