"""Every form in which a result can be saved."""
