# Written by `cuclang generate kubernetes`. It proves the toolchain on a GPU node.
apiVersion: v1
kind: ConfigMap
metadata:
  name: cuclang-smoke
data:
  @MANIFEST@: @MANIFEST_TEXT@
  @LOCK@: @LOCK_TEXT@
---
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
      volumes:
        - { name: project, configMap: { name: cuclang-smoke } }
      containers:
        - name: smoke
          image: @IMAGE@
          # GKE mounts the driver there.
          env: [{ name: LD_LIBRARY_PATH, value: /usr/local/nvidia/lib64 }]
          workingDir: /project
          volumeMounts:
            - { name: project, mountPath: /project }
          command: [sh, -c, @SMOKE@]
          resources:
            limits:
              nvidia.com/gpu: 1
