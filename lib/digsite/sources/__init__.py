"""Git repositories and npm or PyPI releases, each as commits."""
