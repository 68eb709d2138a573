"""The shipped models, and the code that trains them."""
