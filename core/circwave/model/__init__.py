"""A trained model: sub-bands, network, SVM and Grad-CAM, and its file."""
