"""Tables for the bird models, from Caltech-UCSD Birds-200-2011."""
