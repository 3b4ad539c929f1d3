from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="recipe",
    py_modules=[],
    ext_modules=[CUDAExtension("recipe", ["extension.cu"])],
    cmdclass={"build_ext": BuildExtension},
)
