"""Finding a rig's keypoints, retargeting clips and fitting a rig to joints."""
