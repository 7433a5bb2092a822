"""Random networks, trained by the product and by PyTorch. Nothing here is timed."""
