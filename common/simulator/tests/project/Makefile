# The C++ compiler links this program, so the device code is linked in a step of its own.
NVCCFLAGS = -O2 -gencode arch=compute_80,code=sm_80 -Iinclude -DFACTOR=3

app: main.o scale.o factor.o device.o
	$(CXX) $^ -L$(CUDA_HOME)/lib64 -lcublas -lcudart -o $@

device.o: scale.o factor.o
	nvcc $(NVCCFLAGS) -dlink $^ -o $@

%.o: %.cu
	nvcc $(NVCCFLAGS) -MMD -dc $<

main.o: main.cpp
	$(CXX) -Iinclude -I$(CUDA_HOME)/include -c $<

-include *.d
