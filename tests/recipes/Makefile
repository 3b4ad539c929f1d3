app: main.o triple.o link.o
	$(CXX) $^ -o $@

link.o: main.o triple.o
	nvcc -arch=sm_90 -dlink $^ -o $@

%.o: %.cu
	nvcc -arch=sm_90 -O2 -MMD -MP -dc $< -o $@

-include main.d triple.d
