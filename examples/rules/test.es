El gato negro duerme.
Las casas blancas son pequeñas.
Una niña pequeña lee un libro nuevo.
Estas flores rojas son muy pequeñas.
Mis perros comen dos manzanas verdes.
La mesa no es grande.
La niña y el perro son pequeños.
La casa y la mesa son nuevas.
Unos gatos negros y blancos duermen sobre la mesa roja.
Las 3 niñas pequeñas compran un helado.
