# Written by `cuclang generate kubernetes`. It proves an image from `cuclang image --push` on a GPU node.
apiVersion: batch/v1
kind: Job
metadata:
  name: cuclang-smoke
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: smoke
          image: @IMAGE@
          command: [cuclang, smoke, --all, --require-gpu]
          resources:
            limits:
              nvidia.com/gpu: 1
