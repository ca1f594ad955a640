"""The size model: a distribution over a cascade's further adopters, at any age and for any horizon."""
