"""Messages whose words depend on a count or a key: the choices of ICU, Java and MediaWiki, and catalogues' plurals."""
