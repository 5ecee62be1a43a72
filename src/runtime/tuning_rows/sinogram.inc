// {"sinogram.group_x", "workload", {gpu default, others...}, {cpu default, others...}},
