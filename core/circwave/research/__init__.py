"""The paper's experiments on anyone's labelled scans, and what the viewer borrows from them."""
