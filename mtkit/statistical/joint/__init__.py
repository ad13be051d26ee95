"""The neural joint model (Devlin et al. 2014), which scores a target word by those before it and its source's."""
