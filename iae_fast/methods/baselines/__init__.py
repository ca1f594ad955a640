"""What the paper's method is compared with: counting, two embeddings and two neural networks."""
