"""An example plug-in for mtkit. Each part is a module of its own, so that using one does not import the others."""
