"""Tables from the CheXpert download."""
