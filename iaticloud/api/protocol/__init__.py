"""What all public endpoints share, whatever they answer: parameters, limits, responses and errors."""
