"""Local recoding: grouping people into classes that meet k, l and t and lose little."""
