# Random bodies between and beyond the built-in species, all in the category `animal`.
random_bodies: 10
